"""Put back what a browser shows and the parsed markup lacks, so that the scan sees what the conversion sees."""
