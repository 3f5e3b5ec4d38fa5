label: region
