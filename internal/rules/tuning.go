package rules

var tuningRules []Rule
