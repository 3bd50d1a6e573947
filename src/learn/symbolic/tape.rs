//! Compiling recorded formulas to a list of instructions, and running it.
//!
//! Nearly every instruction is a multiply-add, so the interpreter's branch is predictable, and its
//! cost is spread over all the lanes. Slots are reused to keep the working memory in cache.

use super::Number;
use super::expr::{Expr, ExprNode, Unary, take_nodes};
use crate::simd::vectorised;

/// Slots hold the inputs, then the constants, then intermediate results.
#[derive(Clone, Debug)]
pub struct Tape {
    inputs: usize,
    constants: Vec<f64>,
    slots: usize,
    instructions: Vec<Instruction>,
    outputs: Vec<usize>,
}

/// A `function` of the first operand, or else first × second + third.
#[derive(Clone, Copy, Debug)]
struct Instruction {
    function: Option<Unary>,
    operands: [u32; 3],
    result: u32,
}

impl Tape {
    /// Records the `formulas` of some groups of inputs, which have the given sizes.
    pub fn record<const GROUPS: usize>(
        sizes: [usize; GROUPS],
        formulas: impl FnOnce([&[Expr]; GROUPS]) -> Vec<Expr>,
    ) -> Self {
        let inputs: Vec<_> =
            (0..sizes.iter().sum()).map(|i| Expr::new(ExprNode::Input(i))).collect();
        let mut rest = &inputs[..];
        let outputs = formulas(sizes.map(|size| rest.split_off(..size).expect("sizes add up")));
        let (zero, one) = (Expr::from(0.0), Expr::from(1.0));
        let nodes = take_nodes();
        let lower = |(index, node): (usize, &ExprNode)| {
            let (function, operands) = match *node {
                ExprNode::Input(_) | ExprNode::Constant(_) | ExprNode::Infinitesimal(_) => {
                    return None;
                }
                ExprNode::Unary(function, a) => (Some(function), [a, zero, zero]),
                ExprNode::Mul(a, b) => (None, [a, b, zero]),
                ExprNode::Add(a, b) => match (nodes[a.0], nodes[b.0]) {
                    (_, ExprNode::Mul(x, y)) => (None, [x, y, a]),
                    (ExprNode::Mul(x, y), _) => (None, [x, y, b]),
                    _ => (None, [a, one, b]),
                },
            };
            Some(Instruction {
                function,
                operands: operands.map(|x| x.0 as u32),
                result: index as u32,
            })
        };
        let mut instructions: Vec<_> = nodes.iter().enumerate().filter_map(lower).collect();
        let readers = last_readers(nodes.len(), &instructions, &outputs);
        instructions.retain(|instruction| readers[instruction.result as usize].is_some());
        interleave(nodes.len(), &mut instructions);
        Self::allocate(inputs.len(), &nodes, instructions, &outputs)
    }

    /// Renames the instructions' nodes to slots.
    fn allocate(
        inputs: usize,
        nodes: &[ExprNode],
        mut instructions: Vec<Instruction>,
        outputs: &[Expr],
    ) -> Self {
        let mut last_reader = last_readers(nodes.len(), &instructions, outputs);
        let (mut slot_of, mut constants) = (vec![0; nodes.len()], Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            let constant = match *node {
                ExprNode::Input(input) => {
                    slot_of[index] = input;
                    continue;
                }
                ExprNode::Constant(bits) => f64::from_bits(bits),
                ExprNode::Infinitesimal(_) => 0.0,
                _ => continue,
            };
            if last_reader[index].is_some() {
                slot_of[index] = inputs + constants.len();
                constants.push(constant);
            }
        }
        let (mut slots, mut free) = (inputs + constants.len(), Vec::new());
        for Instruction { operands, result, .. } in &mut instructions {
            for operand in operands {
                let node = *operand as usize;
                *operand = slot_of[node] as u32;
                if last_reader[node].take_if(|reader| reader == result).is_some() {
                    free.push(slot_of[node]);
                }
            }
            let slot = free.pop().unwrap_or(slots);
            slots = slots.max(slot + 1);
            slot_of[*result as usize] = slot;
            *result = slot as u32;
        }
        let outputs = outputs.iter().map(|output| slot_of[output.0]).collect();
        Self { inputs, constants, slots, instructions, outputs }
    }

    pub(crate) fn output_count(&self) -> usize {
        self.outputs.len()
    }

    /// Computes the formulas. `inputs` are the groups that they were recorded with.
    pub fn run<N: Number>(&self, inputs: &[&[N]], outputs: &mut [N]) {
        assert_eq!(inputs.iter().map(|group| group.len()).sum::<usize>(), self.inputs);
        N::slots().with_borrow_mut(|slots| {
            if slots.len() < self.slots {
                slots.resize(self.slots, N::default());
            }
            vectorised(
                #[inline(always)]
                || self.execute(slots, inputs, outputs),
            );
        });
    }

    #[inline(always)]
    fn execute<N: Number>(&self, slots: &mut [N], inputs: &[&[N]], outputs: &mut [N]) {
        let mut filled = 0;
        for group in inputs {
            for input in *group {
                slots[filled] = *input;
                filled += 1;
            }
        }
        for (slot, constant) in slots[filled..].iter_mut().zip(&self.constants) {
            *slot = N::of(*constant);
        }
        for &Instruction { function, operands: [a, b, c], result } in &self.instructions {
            let (a, result) = (&slots[a as usize], result as usize);
            match function {
                None => slots[result] = N::multiply_add(a, &slots[b as usize], &slots[c as usize]),
                Some(function) => slots[result] = a.apply(function),
            }
        }
        for (output, slot) in outputs.iter_mut().zip(&self.outputs) {
            *output = slots[*slot];
        }
    }
}

/// For each node that the outputs need, the result of the last instruction that reads it.
fn last_readers(nodes: usize, instructions: &[Instruction], outputs: &[Expr]) -> Vec<Option<u32>> {
    let mut readers = vec![None; nodes];
    outputs.iter().for_each(|output| readers[output.0] = Some(u32::MAX));
    for Instruction { operands, result, .. } in instructions.iter().rev() {
        if readers[*result as usize].is_some() {
            for operand in operands {
                readers[*operand as usize].get_or_insert(*result);
            }
        }
    }
    readers
}

/// Puts independent instructions side by side, where the processor can overlap them. The pass looks
/// only so far ahead, because each result that waits takes room in the cache.
fn interleave(nodes: usize, instructions: &mut [Instruction]) {
    const WINDOW: usize = 256;
    let mut depths = vec![0; nodes];
    for (index, window) in instructions.chunks_mut(WINDOW).enumerate() {
        for Instruction { operands, result, .. } in &*window {
            let ready =
                operands.iter().fold(index * WINDOW, |ready, &x| ready.max(depths[x as usize]));
            depths[*result as usize] = ready + 1;
        }
        window.sort_by_key(|instruction| depths[instruction.result as usize]);
    }
}
