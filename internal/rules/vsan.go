package rules

var vsanRules []Rule
