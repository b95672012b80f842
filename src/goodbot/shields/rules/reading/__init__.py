"""From a sentence of ordinary English to rules, with no model of language beyond a word list and a grammar."""
