package symbol

// A Hash stands for a sequence of texts and numbers. It is the same in every run.
type Hash uint64

const hashPrime = 1099511628211

// Text returns the hash of h's sequence and then s.
func (h Hash) Text(s string) Hash {
	for i := range len(s) {
		h = (h ^ Hash(s[i])) * hashPrime
	}
	return h.Number(uint64(len(s)))
}

// Number returns the hash of h's sequence and then n.
func (h Hash) Number(n uint64) Hash {
	h = (h + 1 ^ Hash(n)) * hashPrime
	return h ^ h>>29
}

// Hash returns that of the functions and lines of s.
func (s *Stack) Hash() Hash {
	if s.hash == 0 {
		for _, f := range s.Frames {
			s.hash = s.hash.Text(f.Name).Number(uint64(f.Line))
		}
	}
	return s.hash
}
