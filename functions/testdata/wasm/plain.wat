;; Imports nothing. Build with: wat2wasm --enable-tail-call plain.wat
(module
  (memory (export "memory") 1)
  (table $kept 2 externref)
  (table (export "table") 4 8 funcref)
  (global $last (mut externref) (ref.null extern))
  (global (export "pi") f64 (f64.const 3.25))
  (global (export "count") (mut i64) (i64.const 7))
  (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))
  (func (export "keep") (param externref externref) (table.set $kept (i32.const 1) (local.get 0)) (global.set $last (local.get 1)))
  (func (export "kept") (result externref externref) (table.get $kept (i32.const 1)) (global.get $last))
  (func (export "echo") (param externref) (result externref) (local.get 0))
  (func $negate (export "negate") (param i32) (result i32) (i32.sub (i32.const 0) (local.get 0)))
  (func (export "reference") (result funcref) (ref.func $negate))
  (func (export "vector") (result v128) (v128.const i32x4 1 2 3 4))

  ;; Has an instruction of every shape of operands.
  (func (export "mixed") (param $n i32) (result i32) (local $v v128)
    (memory.fill (i32.const 0) (i32.const 3) (i32.const 16))
    (memory.copy (i32.const 300) (i32.const 0) (i32.const 16))
    (local.set $v (v128.load8_lane 3 (i32.const 300) (v128.load32_zero offset=300 (i32.const 0))))
    (local.set $v (i8x16.shuffle 3 3 3 3 3 3 3 3 11 11 11 11 3 3 3 3 (local.get $v) (v128.const i64x2 3 3)))
    (block $a (block $b (br_table $a $b $a $b (local.get $n))) (return (i32.trunc_sat_f32_s (f32.const 3.5))))
    (drop (i64.extend8_s (i64.trunc_f64_s (f64.const 3e3))))
    (select (result i32) (i8x16.extract_lane_u 3 (i32x4.add (local.get $v) (local.get $v))) (i32.const -3) (i32.const 1)))

  (func (export "sum") (param $n i32) (result i32) (local $total i32)
    (loop $next
      (local.set $total (i32.add (local.get $total) (local.get $n)))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $total))

  ;; Runaways.
  (func (export "spin") (loop $again (br $again)))
  (func $tail (export "tail") (return_call $tail))
  (func (export "smear") (drop (memory.grow (i32.const 255)))
    (loop $again (memory.fill (i32.const 0) (i32.const 1) (i32.const 0x1000000)) (br $again)))
  (func $fork (export "fork") (param i32)
    (if (local.get 0) (then (call $fork (i32.sub (local.get 0) (i32.const 1))) (call $fork (i32.sub (local.get 0) (i32.const 1))))))
  (func $sink (export "sink") (call $sink)))
