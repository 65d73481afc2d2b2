"""An Aggregate's dimensions: their list, the Edit Dimension dialog, and its picture of the windows."""

from headrace_studio.properties.dimensions.listing import DimensionsEditor

__all__ = ["DimensionsEditor"]
