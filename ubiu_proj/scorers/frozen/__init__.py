"""All that it takes to run an `accurate` model of format 2: small networks and trees over a frozen encoder."""
