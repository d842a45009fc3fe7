"""Search the pages of crawls. It is not called `search`, since that would hide the function `sitefold.search`."""
