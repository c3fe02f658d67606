package recognise

var oracleFormats []format
