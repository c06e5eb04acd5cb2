"""The terms in which the stages speak to each other: matches, feature tables, cohorts, settings and sports."""
