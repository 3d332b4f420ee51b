package blame

// sums adds up amounts by blame. It keeps them in the blames themselves, so only
// one may be in use at a time.
type sums struct {
	blames []*Blame
	total  float64
}

func (s *sums) add(b *Blame, amount float64) {
	if amount <= 0 {
		return
	}
	if b.weight == 0 {
		s.blames = append(s.blames, b)
	}
	b.weight += amount
	s.total += amount
}

func (s *sums) clear() {
	for _, b := range s.blames {
		b.weight = 0
	}
	s.blames = s.blames[:0]
	s.total = 0
}

// apportion empties s into whole shares that add up to nanos exactly. It rounds
// the running total, so that the errors do not accumulate.
func (s *sums) apportion(nanos int64, shares []Share) []Share {
	var running float64
	var given int64
	scale := float64(nanos) / s.total
	for i, b := range s.blames {
		running += b.weight
		upTo := min(int64(running*scale+0.5), nanos)
		if i == len(s.blames)-1 {
			upTo = nanos
		}
		if upTo > given {
			shares = append(shares, Share{b, upTo - given})
			given = upTo
		}
	}
	s.clear()
	return shares
}
