package pii

// callingCode returns the length of the country code that digits start with, or 0, and the range
// of lengths of the national numbers behind it.
func callingCode(digits []byte) (size, shortest, longest int) {
	if digits[0] == '0' {
		return 0, 0, 0
	}
	for size = 1; size <= min(len(digits), 3); size++ {
		if shortest, longest = nationalLengths(value(digits[:size])); longest > 0 {
			return size, shortest, longest
		}
	}
	return 0, 0, 0
}

// nationalLengths leaves out the trunk prefix, and errs on the wide side for small countries.
func nationalLengths(code int) (shortest, longest int) {
	switch code {
	case 1, 7, 30, 57, 58, 90, 91:
		return 10, 10
	case 45, 47, 65, 852, 853:
		return 8, 8
	case 27, 31, 33, 34, 40, 41, 48, 56, 61, 93, 94, 351, 380, 420, 421:
		return 9, 9
	case 32, 36, 51, 66, 886, 971, 972:
		return 8, 9
	case 44, 81, 84, 92:
		return 9, 10
	case 20, 53, 60, 63, 64, 82, 95, 98:
		return 8, 10
	case 52, 54, 55:
		return 10, 11
	case 39, 46, 86:
		return 7, 11
	case 43, 49, 62:
		return 7, 12
	}
	for _, assigned := range [...][2]int{
		{211, 213}, {216, 216}, {218, 218}, {220, 258}, {260, 269}, {290, 291}, {297, 299}, {350, 359}, {370, 383}, {385, 387},
		{389, 389}, {423, 423}, {500, 509}, {590, 599}, {670, 692}, {800, 800}, {850, 850}, {855, 856}, {880, 880}, {960, 977}, {992, 998},
	} {
		if assigned[0] <= code && code <= assigned[1] {
			return 6, 10
		}
	}
	return 0, 0
}
