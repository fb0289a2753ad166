package commands

import (
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// encodingAliases maps the names that Python, iconv and Windows use to registered ones. A key has only letters and digits.
var encodingAliases = map[string]string{
	"utf8sig": "utf-8", "utf8bom": "utf-8", "cp65001": "utf-8",
	"utf16": "utf-16le", "utf16le": "utf-16le", "ucs2": "utf-16le", "ucs2le": "utf-16le", "cp1200": "utf-16le",
	"utf16be": "utf-16be", "ucs2be": "utf-16be", "cp1201": "utf-16be",
	"usascii": "us-ascii", "latin": "latin1", "latin7": "iso-8859-13", "latin9": "iso-8859-15",
	"cp858": "ibm00858", "cp1140": "ibm01140",
	"cp932": "shift_jis", "shiftjis": "shift_jis", "eucjp": "euc-jp", "ujis": "euc-jp", "iso2022jp": "iso-2022-jp",
	"cp936": "gbk", "euccn": "gbk", "hz": "hz-gb-2312",
	"cp949": "euc-kr", "uhc": "euc-kr", "euckr": "euc-kr",
	"cp950": "big5", "big5hkscs": "big5",
	"koi8r": "koi8-r", "koi8u": "koi8-u", "tis620": "tis-620",
	"macroman": "macintosh", "cp10000": "macintosh", "maccyrillic": "x-mac-cyrillic",
}

// utf32Encodings lists UTF-32 separately, since no index of x/text has a decoder for it.
var utf32Encodings = map[string]encoding.Encoding{
	"utf32":   utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	"utf32le": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	"utf32be": utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
}

// parseEncoding looks up the value of --encoding. It returns nil for UTF-8, which is read without a decoder,
// since the decoder would replace invalid bytes.
func parseEncoding(name string) (encoding.Encoding, error) {
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	if found := utf32Encodings[bare]; found != nil {
		return found, nil
	}
	problem := "is not known; examples are windows-1252, latin-1, cp850, shift_jis, gbk and utf-16le"
	for _, spelling := range append([]string{name, strings.ReplaceAll(name, "_", "-")}, registeredSpellings(bare)...) {
		found, isRegistered := lookUpEncoding(spelling)
		switch {
		case found == unicode.UTF8:
			return nil, nil
		case found != nil:
			return found, nil
		case isRegistered:
			problem = "cannot be decoded; convert the input to UTF-8 first, as with iconv"
		}
	}
	return nil, errors.New(problem)
}

// registeredSpellings lists the names under which an index may have an encoding.
// bare is the user's name in lower case and without separators, such as "cp1252".
func registeredSpellings(bare string) []string {
	if part, isISO := strings.CutPrefix(bare, "iso8859"); isISO {
		return []string{"iso-8859-" + part}
	}
	if match := regexp.MustCompile(`^(?:cp|ibm|ms|dos|oem|win|windows)?(\d+)$`).FindStringSubmatch(bare); match != nil {
		page := match[1]
		return []string{encodingAliases["cp"+page], "windows-" + page, "ibm" + page}
	}
	return []string{encodingAliases[bare], bare}
}

// lookUpEncoding finds an encoding by a registered name. found is nil if the name is unknown or has no decoder.
// The browsers' index is tried first, because it reads Latin-1 as Windows-1252, which such files nearly always are.
func lookUpEncoding(name string) (found encoding.Encoding, isRegistered bool) {
	// Browsers "decode" some encodings by replacing the whole text with one character.
	if found, err := htmlindex.Get(name); err == nil && found != encoding.Replacement {
		return found, true
	}
	found, err := ianaindex.IANA.Encoding(name)
	return found, err == nil
}
