//! A parsed formula, with its names resolved and its arguments matched to parameters.

use super::functions::{Format, Function};
use super::index::Subscript;
use super::scalar::{Binary, Comparison, Unary};
use crate::value::Value;

#[derive(Debug)]
pub struct Tree {
    pub root: Node,
    pub names: Vec<String>,
    pub draws: bool,
    pub xors_a_number: bool,
}

#[derive(Debug)]
pub enum Node {
    Constant(Value),
    /// A position in [`Tree::names`].
    Free(usize),
    /// A comprehension's variable, by its position among those in scope.
    Local(usize),
    List(Vec<Node>),
    /// A dict, from a list of key and value pairs.
    Dict(Box<Node>),
    Text(Vec<(Node, Format)>),
    Unary(Unary, Box<Node>),
    Not(Box<Node>),
    Binary(Binary, Box<[Node; 2]>),
    MatrixProduct(Box<[Node; 2]>),
    /// `or` stops at the first true operand, and `and` at the first false one.
    ShortCircuit {
        stop_at: bool,
        operands: Vec<Node>,
    },
    Compare(Box<Node>, Vec<(Test, Node)>),
    /// The condition, the value when it holds, and the value otherwise.
    Conditional(Box<[Node; 3]>),
    Index(Box<Node>, Vec<Subscript<Node>>),
    Comprehension(Box<Comprehension>),
    /// `any` or `all` of a generator. As in Python, it stops as soon as the answer is known.
    Search {
        stop_at: bool,
        among: Box<Comprehension>,
    },
    /// An argument per named parameter, `None` where it is left out, and then any further ones.
    Call(&'static Function, Vec<Node>),
}

#[derive(Clone, Copy, Debug)]
pub enum Test {
    Elementwise(Comparison),
    In { negated: bool },
    IsNone { negated: bool },
}

#[derive(Debug)]
pub struct Comprehension {
    pub clauses: Vec<Clause>,
    pub item: Node,
}

#[derive(Debug)]
pub enum Clause {
    For(Target, Node),
    If(Node),
}

#[derive(Debug)]
pub enum Target {
    Name,
    Unpack(Vec<Target>),
}
