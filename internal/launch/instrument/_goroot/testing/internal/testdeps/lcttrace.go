package testdeps

// No overlay reaches a test's main package. It imports this one.
import _ "_lcttrace/link"
