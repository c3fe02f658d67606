package rules

var hanaRules []Rule
