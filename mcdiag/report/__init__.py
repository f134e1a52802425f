"""An audit as terminal text, HTML or JSON. Nothing here decides anything."""
