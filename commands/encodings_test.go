package commands

import (
	"strings"
	"testing"
)

func TestEncodingNames(t *testing.T) {
	cases := []struct{ names, stored, text string }{
		{names: "latin-1 Latin_1 ISO8859-1 iso_8859_1 cp1252 win-1252 1252", stored: "\xb0\x80", text: "°€"},
		{names: "latin-9 iso8859_15", stored: "\xa4", text: "€"},
		{names: "latin-2 cp1250", stored: "\xe8", text: "č"},
		{names: "cp850 IBM-850 cp437 cp852 cp858", stored: "\xf8", text: "°"},
		{names: "cp932 Shift-JIS sjis ms932 windows-31j", stored: "\x89\xb7", text: "温"},
		{names: "cp936 gb2312 GB-18030", stored: "\xce\xc2", text: "温"},
		{names: "cp949 euc_kr", stored: "\xbf\xc2", text: "온"},
		{names: "mac_roman MacRoman", stored: "\xa1", text: "°"},
		{names: "utf_16_le UTF16", stored: "\xb0\x00", text: "°"},
		{names: "utf-32-be", stored: "\x00\x00\x00\xb0", text: "°"},
	}
	for _, c := range cases {
		for name := range strings.FieldsSeq(c.names) {
			found, err := parseEncoding(name)
			if err != nil {
				t.Fatalf("%s %v", name, err)
			}
			if got, _ := found.NewDecoder().String(c.stored); got != c.text {
				t.Errorf("%s gives %q, not %q", name, got, c.text)
			}
		}
	}
}

func TestEachEncodingAliasIsKnown(t *testing.T) {
	for alias, name := range encodingAliases {
		found, err := parseEncoding(alias)
		if err != nil || (found == nil) != (name == "utf-8") {
			t.Errorf("%s gives %v, %v", alias, found, err)
		}
	}
}

func TestEncodingsWithoutADecoderAreRefused(t *testing.T) {
	for _, name := range []string{"iso-2022-kr", "csiso2022kr", "iso-2022-cn", "replacement", "utf-7", "cp857", "cp9", "klingon"} {
		if _, err := parseEncoding(name); err == nil {
			t.Errorf("%s is taken", name)
		}
	}
}
