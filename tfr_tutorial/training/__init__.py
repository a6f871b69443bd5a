"""Models, the recipes that train them from records, and prediction."""
