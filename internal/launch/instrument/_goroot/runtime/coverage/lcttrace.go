package coverage

// No overlay reaches a main package that is built for coverage. It imports this one.
import _ "_lcttrace/link"
