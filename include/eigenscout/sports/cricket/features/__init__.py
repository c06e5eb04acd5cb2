"""From deliveries to batting and bowling feature tables."""
