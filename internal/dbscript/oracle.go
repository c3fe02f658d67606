package dbscript

// Oracle is the script for SQL*Plus.
func Oracle() Script {
	return Script{
		Product: "oracle",
		Dialect: Dialect{NoTable: " from dual", Terminator: ";", Number: "cast(%s as varchar(40))", Text: "%s", Finish: "exit"},
	}
}
