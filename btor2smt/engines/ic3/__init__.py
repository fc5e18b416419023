"""IC3, also called property-directed reachability."""
