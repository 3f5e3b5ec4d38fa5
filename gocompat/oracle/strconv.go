package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"unicode"
)

// strconvRequest holds one input of each kind; the answer has every function's result for it.
type strconvRequest struct {
	// Text is hexadecimal, to carry invalid UTF-8.
	Text      string
	Bits      uint64
	Precision int
	Rune      rune
}

func init() {
	register("strconv.text", func(request strconvRequest) (any, error) {
		decoded, err := hex.DecodeString(request.Text)
		input := string(decoded)
		float, floatErr := strconv.ParseFloat(input, 64)
		unquoted, unquoteErr := strconv.Unquote(input)
		return []any{
			outcome(strconv.ParseBool(input)),
			outcome(strconv.Atoi(input)),
			outcome(strconv.ParseInt(input, 0, 64)),
			outcome(strconv.ParseUint(input, 16, 64)),
			outcome(strconv.FormatFloat(float, 'e', -1, 64), floatErr),
			outcome(hex.EncodeToString([]byte(unquoted)), unquoteErr),
			strconv.Quote(input),
			strconv.QuoteToASCII(input),
			strconv.CanBackquote(input),
			string([]rune(input)),
		}, err
	})
	register("strconv.float", func(request strconvRequest) (any, error) {
		float := math.Float64frombits(request.Bits)
		encoded, _ := json.Marshal(float)
		return []any{
			strconv.FormatFloat(float, 'e', request.Precision, 64),
			strconv.FormatFloat(float, 'f', request.Precision, 64),
			strconv.FormatFloat(float, 'g', request.Precision, 64),
			strconv.FormatFloat(float64(float32(float)), 'g', request.Precision, 32),
			fmt.Sprint(float),
			string(encoded),
		}, nil
	})
	register("strconv.rune", func(request strconvRequest) (any, error) {
		r := request.Rune
		return []any{
			[]bool{
				unicode.IsPrint(r), unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsNumber(r),
				unicode.IsUpper(r), unicode.IsLower(r), unicode.IsPunct(r),
			},
			string([]rune{unicode.ToUpper(r), unicode.ToLower(r), unicode.ToTitle(r)}),
			strconv.QuoteRune(r),
			strconv.QuoteRuneToASCII(r),
		}, nil
	})
}

// outcome is a result or its error, as text.
func outcome[T any](result T, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(result)
}
