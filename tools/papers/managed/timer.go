// Times subjects in turns, on one core, so that each pays for its share of garbage collection.
// `subjects` is defined in a file beside this one.
//
//	timer ROUNDS
//
// A line for each subject has its name, the mean and the median nanoseconds of a call, and its result for `sample`.
package main

import (
	"fmt"
	"math/rand"
	"os"
	"runtime"
	"sort"
	"strconv"
	"time"
)

const batchTime = 4 * time.Millisecond

type subject struct {
	name   string
	run    func(scalar []byte)
	result func() []byte
}

func main() {
	rounds, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	runtime.GOMAXPROCS(1)
	scalars := make([]byte, 4096+len(sample))
	rand.New(rand.NewSource(1)).Read(scalars)
	next := 0
	nanoseconds := func(s subject, calls int) float64 {
		start := time.Now()
		for i := 0; i < calls; i++ {
			next++
			s.run(scalars[next%4096:])
		}
		return float64(time.Since(start))
	}
	calls, times := make([]int, len(subjects)), make([][]float64, len(subjects))
	for i, s := range subjects {
		for calls[i] = 1; nanoseconds(s, calls[i]) < float64(batchTime); {
			calls[i] *= 2
		}
	}
	for round := 0; round < rounds; round++ {
		for i, s := range subjects {
			times[i] = append(times[i], nanoseconds(s, calls[i])/float64(calls[i]))
		}
	}
	for i, s := range subjects {
		total := 0.0
		for _, each := range times[i] {
			total += each
		}
		sort.Float64s(times[i])
		s.run(sample)
		fmt.Printf("%s %.1f %.1f 0x%x\n", s.name, total/float64(rounds), times[i][rounds/2], s.result())
	}
}
