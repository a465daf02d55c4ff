package domain

// Erased stands where a text has been erased.
const Erased = "[erased]"

// ErasedJSON stands where a JSON value has been erased. It is an object, as most such values must be.
const ErasedJSON = `{"erased":true}`
