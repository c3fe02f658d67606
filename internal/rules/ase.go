package rules

var aseRules []Rule
