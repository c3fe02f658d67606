package recognise

var gatewayFormats []format
