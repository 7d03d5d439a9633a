package detectors

import (
	"cmp"
	"slices"
)

// appendWinners appends what was found, in order, without the matches that lose an overlap.
func (s *search) appendWinners(dst []Match) []Match {
	found := s.found
	slices.SortFunc(found, func(a, b Match) int { return a.Cell - b.Cell })
	for len(found) > 0 {
		size := 1
		for size < len(found) && found[size].Cell == found[0].Cell {
			size++
		}
		dst, found = s.appendCellWinners(dst, found[:size]), found[size:]
	}
	return dst
}

func (s *search) appendCellWinners(dst, found []Match) []Match {
	if len(found) == 1 {
		return append(dst, found...)
	}
	slices.SortFunc(found, func(a, b Match) int {
		return cmp.Or(
			compareStanding(&a, &b),
			cmp.Compare(a.Secret.Start, b.Secret.Start),
			cmp.Compare(b.Secret.End, a.Secret.End),
			cmp.Compare(a.Rule.order, b.Rule.order),
			cmp.Compare(a.Start, b.Start),
			cmp.Compare(b.End, a.End),
			cmp.Compare(a.Encoding(), b.Encoding()),
		)
	})
	first := len(dst)
	for len(found) > 0 {
		peers := 1
		for peers < len(found) && compareStanding(&found[0], &found[peers]) == 0 {
			peers++
		}
		s.merged = mergeWeaker(s.merged[:0], dst[first:], found[:peers])
		dst, found = append(dst[:first], s.merged...), found[peers:]
	}
	return dst
}

// compareStanding orders matches from the strongest kind to the weakest.
func compareStanding(a, b *Match) int {
	return cmp.Or(
		cmp.Compare(a.Tier.weakness(), b.Tier.weakness()),
		cmp.Compare(b.Rule.Rank, a.Rule.Rank),
		cmp.Compare(bit(a.decoded != nil), bit(b.decoded != nil)),
	)
}

func (t Tier) weakness() int {
	switch t {
	case WritePath:
		return 0
	case Loose:
		return 1
	default:
		return 2
	}
}

// mergeWeaker appends the winners so far and, between them, the weaker matches whose secrets lie
// clear of them. Only secrets compete: a label that reaches over another match is cut short.
func mergeWeaker(dst, winners, weaker []Match) []Match {
	for _, m := range weaker {
		for len(winners) > 0 && winners[0].End <= m.Secret.Start {
			dst, winners = append(dst, winners[0]), winners[1:]
		}
		if len(winners) > 0 {
			if winners[0].Start < m.Secret.End {
				continue
			}
			m.End = min(m.End, winners[0].Start)
		}
		if len(dst) > 0 && dst[len(dst)-1].End > m.Start {
			previous := &dst[len(dst)-1]
			if previous.Secret.End > m.Secret.Start {
				continue
			}
			previous.End = min(previous.End, m.Secret.Start)
			m.Start, m.Shown = m.Secret.Start, 0
		}
		dst = append(dst, m)
	}
	return append(dst, winners...)
}
