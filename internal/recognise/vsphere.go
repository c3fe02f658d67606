package recognise

var vsphereFormats []format
