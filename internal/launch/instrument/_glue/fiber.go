package glue

// lcttraceChosen follows the choice of r. Middleware matches a prefix, and that for every path says nothing.
func (r *Route) lcttraceChosen() {
	if !r.use {
		lcttraceRouteTo(r.Path)
	} else if !r.root && lcttraceHasRequest() {
		lcttraceRouteTo(r.Path + "*")
	}
}
