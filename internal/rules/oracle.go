package rules

var oracleRules []Rule
