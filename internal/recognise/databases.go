package recognise

var databaseFormats []format
