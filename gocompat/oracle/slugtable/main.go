// Command slugtable prints names/src/transliterations.txt: what gosimple/slug turns each character
// up to U+FFFF into, 64 characters a line with commas between them.
package main

import (
	"fmt"
	"strings"

	"github.com/gosimple/slug"
)

const perLine = 64

func main() {
	for first := rune(0); first <= 0xFFFF; first += perLine {
		var spellings []string
		for character := first; character < first+perLine; character++ {
			// The letters on both sides keep the ends from being trimmed.
			spelling := slug.Make("x" + string(character) + "x")
			spellings = append(spellings, spelling[1:len(spelling)-1])
		}
		fmt.Println(strings.TrimRight(strings.Join(spellings, ","), ","))
	}
}
