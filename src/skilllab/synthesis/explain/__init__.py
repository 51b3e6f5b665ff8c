"""Learning expressions from examples: values, choices among records, and conditions."""
