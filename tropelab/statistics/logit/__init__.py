"""The cumulative logit mixed model behind the outcomes `ordinal` and `choices`."""
