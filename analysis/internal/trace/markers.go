package trace

import (
	"strconv"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// NumberedMarker is a [Marker] for one of many values that are traced in the same render. None is a part of another.
func NumberedMarker(number int) string { return Marker + strconv.Itoa(number) + "x" }

var numberedMarker = lazyregexp.New(Marker + `(\d+)x`)

// MarkerNumbers returns the number of each such marker in text.
func MarkerNumbers(text string) (numbers []int) {
	for _, match := range numberedMarker.FindAllStringSubmatch(text, -1) {
		if number, err := strconv.Atoi(match[1]); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
