package redact

// Pseudonym lets the external tests, which import app, name a replacement.
var Pseudonym = pseudonym
