"""Functions from state to lines of styled text. Only `palette` knows real colours."""
