"""From placed sites to findings: rules, ranking and advice."""
