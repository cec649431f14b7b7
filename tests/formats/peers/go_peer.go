// Drives bits-and-blooms/bloom by the commands that ./start describes.
package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/bits-and-blooms/bloom"
)

var (
	filter *bloom.BloomFilter
	keys   [][]byte
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(path string) *bloom.BloomFilter {
	loaded := &bloom.BloomFilter{}
	must(loaded.ReadFrom(bytes.NewReader(must(os.ReadFile(path)))))
	return loaded
}

func write(path string) {
	file := must(os.Create(path))
	defer file.Close()
	must(filter.WriteTo(file))
}

func loadKeys(path, keyType string) {
	keys = bytes.FieldsFunc(must(os.ReadFile(path)), func(r rune) bool { return r == '\n' })
	orders := map[string]binary.ByteOrder{"int64": binary.LittleEndian, "int64be": binary.BigEndian}
	if order, isInteger := orders[keyType]; isInteger {
		packed := make([]byte, 8*len(keys))
		for i, text := range keys {
			keys[i] = packed[8*i : 8*i+8]
			order.PutUint64(keys[i], uint64(must(strconv.ParseInt(string(text), 10, 64))))
		}
	}
}

func add() string {
	start := time.Now()
	for _, key := range keys {
		filter.Add(key)
	}
	return fmt.Sprint(time.Since(start).Nanoseconds())
}

func check() string {
	answers := bytes.Repeat([]byte{'0'}, len(keys))
	start := time.Now()
	for i, key := range keys {
		if filter.Test(key) {
			answers[i] = '1'
		}
	}
	return fmt.Sprintf("%d %s", time.Since(start).Nanoseconds(), answers)
}

func obey(command, operand string) string {
	switch command {
	case "create":
		var capacity uint
		var rate float64
		must(fmt.Sscan(operand, &capacity, &rate))
		filter = bloom.NewWithEstimates(capacity, rate)
	case "read":
		filter = read(operand)
	case "write":
		write(operand)
	case "merge":
		must(0, filter.Merge(read(operand)))
	case "keys":
		loadKeys(operand, os.Args[1])
	case "add":
		return add()
	case "check":
		return check()
	case "count":
		return fmt.Sprint(filter.ApproximatedSize())
	default:
		panic(command)
	}
	return "done"
}

func main() {
	fmt.Println("ready")
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		command, operand, _ := strings.Cut(input.Text(), " ")
		fmt.Println(obey(command, operand))
	}
}
