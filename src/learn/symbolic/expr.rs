//! Recording formulas, and their reverse-mode derivatives.
//!
//! An [`Expr`] is an index into this thread's list of [`ExprNode`]s, where operands come before their
//! uses and no formula stands twice.

use std::cell::RefCell;
use std::collections::HashMap;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use super::Number;

/// A real number that is not known yet. It is valid within one [`Tape::record`](super::Tape::record).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ExprNode {
    Input(usize),
    /// The bits of an `f64`.
    Constant(u64),
    Infinitesimal(usize),
    Add(Expr, Expr),
    Mul(Expr, Expr),
    Unary(Unary, Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Recip,
    Sqrt,
    Sin,
    Cos,
    Sign,
    Round,
}

#[derive(Default)]
struct Graph {
    nodes: Vec<ExprNode>,
    known: HashMap<ExprNode, Expr>,
}

thread_local! {
    static GRAPH: RefCell<Graph> = RefCell::default();
}

/// Ends a recording, and returns its nodes.
pub(super) fn take_nodes() -> Vec<ExprNode> {
    GRAPH.take().nodes
}

impl Expr {
    pub(super) fn new(node: ExprNode) -> Self {
        GRAPH.with_borrow_mut(|Graph { nodes, known }| {
            *known.entry(node).or_insert_with(|| {
                nodes.push(node);
                Self(nodes.len() - 1)
            })
        })
    }

    /// Zeros with respect to which a [`gradient`] can be taken.
    pub fn infinitesimals(count: usize) -> Vec<Self> {
        (0..count).map(|index| Self::new(ExprNode::Infinitesimal(index))).collect()
    }

    fn node(self) -> ExprNode {
        GRAPH.with_borrow(|graph| graph.nodes[self.0])
    }

    fn constant(self) -> Option<f64> {
        if let ExprNode::Constant(bits) = self.node() { Some(f64::from_bits(bits)) } else { None }
    }

    fn unary(self, function: Unary) -> Self {
        match self.constant() {
            Some(constant) => constant.apply(function).into(),
            None => Self::new(ExprNode::Unary(function, self)),
        }
    }

    fn plus(self, other: Self) -> Self {
        match (self.constant(), other.constant()) {
            (Some(a), Some(b)) => (a + b).into(),
            (Some(0.0), _) => other,
            (_, Some(0.0)) => self,
            _ => Self::new(ExprNode::Add(self.min(other), self.max(other))),
        }
    }

    /// A constant factor goes first, where a further one can join it.
    fn times(self, other: Self) -> Self {
        match (self.constant(), other.constant()) {
            (Some(a), Some(b)) => (a * b).into(),
            (Some(0.0), _) => self,
            (Some(1.0), _) => other,
            (Some(a), None) => match other.node() {
                ExprNode::Mul(first, rest) if let Some(b) = first.constant() => a * b * rest,
                _ => Self::new(ExprNode::Mul(self, other)),
            },
            (None, Some(_)) => other.times(self),
            (None, None) => Self::new(ExprNode::Mul(self.min(other), self.max(other))),
        }
    }

    /// 1/x.
    pub fn recip(self) -> Self {
        self.unary(Unary::Recip)
    }

    /// The square root.
    pub fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt)
    }

    /// The sine.
    pub fn sin(self) -> Self {
        self.unary(Unary::Sin)
    }

    /// The cosine.
    pub fn cos(self) -> Self {
        self.unary(Unary::Cos)
    }

    /// −1, 0 or 1.
    pub fn sign(self) -> Self {
        self.unary(Unary::Sign)
    }

    /// The nearest whole number.
    pub fn round(self) -> Self {
        self.unary(Unary::Round)
    }

    /// x².
    pub fn squared(self) -> Self {
        self * self
    }

    /// The nearest number from −`limit` to `limit`.
    pub fn limited(self, limit: f64) -> Self {
        let beyond = 0.5 + 0.5 * (self * self.sign() - limit).sign();
        self + beyond * (limit * self.sign() - self)
    }

    /// The same angle, from −π to π.
    pub fn wrapped(self) -> Self {
        self - std::f64::consts::TAU * (self / std::f64::consts::TAU).round()
    }
}

/// The sum of the products of pairs.
pub fn dot(a: &[Expr], b: &[Expr]) -> Expr {
    a.iter().zip(b).map(|(a, b)| *a * *b).sum()
}

/// The partial derivatives of `formula` with respect to `variables`.
pub fn gradient(formula: Expr, variables: &[Expr]) -> Vec<Expr> {
    let zero = Expr::from(0.0);
    let mut slopes = vec![zero; formula.0 + 1];
    slopes[formula.0] = 1.0.into();
    for result in (0..=formula.0).rev().map(Expr) {
        let slope = slopes[result.0];
        match result.node() {
            _ if slope == zero => {}
            ExprNode::Input(_) | ExprNode::Constant(_) | ExprNode::Infinitesimal(_) => {}
            ExprNode::Unary(Unary::Sign | Unary::Round, _) => {}
            ExprNode::Add(a, b) => {
                slopes[a.0] += slope;
                slopes[b.0] += slope;
            }
            ExprNode::Mul(a, b) => {
                slopes[a.0] += slope * b;
                slopes[b.0] += slope * a;
            }
            ExprNode::Unary(Unary::Recip, a) => slopes[a.0] += slope * -result.squared(),
            ExprNode::Unary(Unary::Sqrt, a) => slopes[a.0] += slope * (0.5 / result),
            ExprNode::Unary(Unary::Sin, a) => slopes[a.0] += slope * a.cos(),
            ExprNode::Unary(Unary::Cos, a) => slopes[a.0] += slope * -a.sin(),
        }
    }
    variables.iter().map(|variable| *slopes.get(variable.0).unwrap_or(&zero)).collect()
}

impl From<f64> for Expr {
    fn from(constant: f64) -> Self {
        // Adding zero makes −0 and 0 one node.
        Self::new(ExprNode::Constant((constant + 0.0).to_bits()))
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $formula:expr) => {
        impl<T: Into<Expr>> $name<T> for Expr {
            type Output = Expr;

            fn $method(self, other: T) -> Expr {
                $formula(self, other.into())
            }
        }

        impl $name<Expr> for f64 {
            type Output = Expr;

            fn $method(self, other: Expr) -> Expr {
                $formula(Expr::from(self), other)
            }
        }
    };
}

operator!(Add, add, Expr::plus);
operator!(Mul, mul, Expr::times);
operator!(Sub, sub, |a: Expr, b: Expr| a.plus(b.neg()));
operator!(Div, div, |a: Expr, b: Expr| a.times(b.recip()));

impl Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        self.times((-1.0).into())
    }
}

impl AddAssign for Expr {
    fn add_assign(&mut self, other: Self) {
        *self = self.plus(other);
    }
}

impl Sum for Expr {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(0.0.into(), Self::plus)
    }
}
