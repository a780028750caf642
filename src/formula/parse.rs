//! Lowers Ruff's syntax tree to ours. No other file in `formula` uses the parser.

use ruff_python_ast::{self as ast, CmpOp, Expr, Operator, UnaryOp};
use ruff_text_size::Ranged;

use super::functions::Format;
use super::index::Subscript;
use super::scalar::{self, Binary, Comparison, Unary};
use super::tree::{Clause, Comprehension, Node, Target, Test, Tree};
use super::{Error, Result, fail, functions, quote};
use crate::value::Value;

const MAX_SOURCE_BYTES: usize = 100_000;
/// How deeply operators, brackets, calls and comprehension clauses may nest.
const MAX_DEPTH: usize = 120;
/// The most decimal places in an f-string.
const MAX_PLACES: usize = 20;

pub fn parse(source: &str) -> Result<Tree> {
    with_syntax(source, |expr| {
        let mut lowering = Lowering { source, ..Lowering::default() };
        let root = lowering.node(expr)?;
        let Lowering { names, draws, xors_a_number, .. } = lowering;
        Ok(Tree { root, names, draws, xors_a_number })
    })
}

/// Whether this is a call, of any function, that passes an argument by name.
pub fn has_keyword_arguments(source: &str) -> bool {
    let has_some =
        |expr: &Expr| Ok(expr.as_call_expr().is_some_and(|call| !call.arguments.keywords.is_empty()));
    with_syntax(source, has_some).unwrap_or(false)
}

/// Hands Python's syntax tree to `read`, on a stack that is deep enough for it.
fn with_syntax<T>(source: &str, read: impl FnOnce(&Expr) -> Result<T>) -> Result<T> {
    if source.is_empty() {
        fail!("the formula is empty; write a Python expression");
    }
    if source.len() > MAX_SOURCE_BYTES {
        fail!("the formula is too long (over {MAX_SOURCE_BYTES} bytes); move its data to the givens");
    }
    crate::text::python::with_stack_for(source, || read(syntax(source)?.expr()))
}

fn syntax(source: &str) -> Result<ruff_python_parser::Parsed<ast::ModExpression>> {
    let whole = ruff_text_size::TextRange::up_to(ruff_text_size::TextSize::of(source));
    ruff_python_parser::parse_parenthesized_expression_range(source, whole).map_err(|error| {
        let place = match source.get(error.location.start().to_usize()..) {
            None | Some("") => "the end".to_owned(),
            Some(rest) => quote(rest),
        };
        let cause = error.error.to_string();
        Error(format!(
            "syntax error at {place}: {}; write a Python expression",
            crate::text::printable(&cause).replace('\n', " ")
        ))
    })
}

#[derive(Default)]
struct Lowering<'a> {
    source: &'a str,
    names: Vec<String>,
    locals: Vec<&'a str>,
    draws: bool,
    xors_a_number: bool,
    depth: usize,
}

impl<'a> Lowering<'a> {
    fn node(&mut self, expr: &'a Expr) -> Result<Node> {
        let outer = self.depth;
        self.descend()?;
        let node = self.lower(expr);
        self.depth = outer;
        node
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            fail!("the formula is nested too deeply (over {MAX_DEPTH} levels); split it up");
        }
        Ok(())
    }

    fn nodes(&mut self, exprs: &'a [Expr]) -> Result<Vec<Node>> {
        exprs.iter().map(|expr| self.node(expr)).collect()
    }

    fn optional(&mut self, expr: Option<&'a Expr>) -> Result<Node> {
        expr.map_or(Ok(Node::Constant(Value::None)), |expr| self.node(expr))
    }

    fn refuse<T>(&self, piece: &impl Ranged, remedy: &str) -> Result<T> {
        fail!("a formula cannot hold {}; {remedy}", quote(&self.source[piece.range()]))
    }

    fn lower(&mut self, expr: &'a Expr) -> Result<Node> {
        Ok(match expr {
            Expr::NoneLiteral(_) => Node::Constant(Value::None),
            Expr::BooleanLiteral(flag) => Node::Constant(flag.value.into()),
            Expr::StringLiteral(text) => Node::Constant(text.value.to_str().into()),
            Expr::NumberLiteral(number) => Node::Constant(match &number.value {
                ast::Number::Int(whole) => scalar::whole(whole.as_i64())?,
                ast::Number::Float(number) => scalar::finite(*number)?,
                ast::Number::Complex { .. } => return self.refuse(expr, "use real numbers"),
            }),
            Expr::FString(text) => self.text(text)?,
            Expr::Name(name) => self.variable(&name.id),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                Node::List(self.nodes(elts)?)
            }
            Expr::Dict(dict) => {
                let pairs = dict.items.iter().map(|item| self.pair(item.key.as_ref(), &item.value));
                Node::Dict(Box::new(Node::List(pairs.collect::<Result<_>>()?)))
            }
            Expr::UnaryOp(unary) => {
                let operand = Box::new(self.node(&unary.operand)?);
                match unary.op {
                    UnaryOp::Not => Node::Not(operand),
                    UnaryOp::Invert => Node::Unary(Unary::Invert, operand),
                    UnaryOp::UAdd => Node::Unary(Unary::Plus, operand),
                    UnaryOp::USub => Node::Unary(Unary::Minus, operand),
                }
            }
            Expr::BinOp(binary) => {
                let operands = Box::new([self.node(&binary.left)?, self.node(&binary.right)?]);
                self.xors_a_number |= binary.op.is_bit_xor()
                    && (is_number_at(&binary.left, |inner| &inner.right)
                        || is_number_at(&binary.right, |inner| &inner.left));
                operation(binary.op, operands)
            }
            Expr::BoolOp(chain) => {
                Node::ShortCircuit { stop_at: chain.op.is_or(), operands: self.nodes(&chain.values)? }
            }
            Expr::Compare(chain) => self.comparison(chain)?,
            Expr::If(choice) => {
                let body = self.node(&choice.body)?;
                Node::Conditional(Box::new([self.node(&choice.test)?, body, self.node(&choice.orelse)?]))
            }
            Expr::Attribute(field) => {
                let key = Node::Constant(field.attr.as_str().into());
                Node::Index(Box::new(self.node(&field.value)?), vec![Subscript::Item(key)])
            }
            Expr::Subscript(index) => self.index(index)?,
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                Node::Comprehension(self.comprehension(generators, |inner| inner.node(elt))?)
            }
            Expr::DictComp(dict) => {
                let pair = |inner: &mut Self| inner.pair(dict.key.as_deref(), &dict.value);
                Node::Dict(Box::new(Node::Comprehension(self.comprehension(&dict.generators, pair)?)))
            }
            Expr::Call(call) => self.call(call)?,
            Expr::Set(_) | Expr::SetComp(_) => return self.refuse(expr, "use a list, or unique(…)"),
            Expr::Starred(_) => return self.refuse(expr, "write the items out, or use concatenate(…)"),
            _ => return self.refuse(expr, "use operators, comprehensions and the built-in functions"),
        })
    }

    fn variable(&mut self, name: &str) -> Node {
        if let Some(slot) = self.locals.iter().rposition(|local| *local == name) {
            return Node::Local(slot);
        }
        Node::Free(self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        }))
    }

    fn pair(&mut self, key: Option<&'a Expr>, value: &'a Expr) -> Result<Node> {
        let Some(key) = key else { fail!("a formula cannot unpack a dict with `**`; write its keys out") };
        Ok(Node::List(vec![self.node(key)?, self.node(value)?]))
    }

    fn comparison(&mut self, chain: &'a ast::ExprCompare) -> Result<Node> {
        let first = Box::new(self.node(&chain.left)?);
        let links = chain.ops.iter().zip(&chain.comparators).map(|(op, right)| {
            let test = match op {
                CmpOp::Eq => Test::Elementwise(Comparison::Equal),
                CmpOp::NotEq => Test::Elementwise(Comparison::Unequal),
                CmpOp::Lt => Test::Elementwise(Comparison::Less),
                CmpOp::LtE => Test::Elementwise(Comparison::AtMost),
                CmpOp::Gt => Test::Elementwise(Comparison::Greater),
                CmpOp::GtE => Test::Elementwise(Comparison::AtLeast),
                CmpOp::In | CmpOp::NotIn => Test::In { negated: op.is_not_in() },
                _ if right.is_none_literal_expr() => Test::IsNone { negated: op.is_is_not() },
                _ => return self.refuse(chain, "use `==`, and keep `is` for None"),
            };
            Ok((test, self.node(right)?))
        });
        Ok(Node::Compare(first, links.collect::<Result<_>>()?))
    }

    fn index(&mut self, index: &'a ast::ExprSubscript) -> Result<Node> {
        let target = Box::new(self.node(&index.value)?);
        let axes = match &*index.slice {
            Expr::Tuple(tuple) => &tuple.elts[..],
            single => std::slice::from_ref(single),
        };
        let subscripts = axes.iter().map(|axis| match axis {
            Expr::Slice(slice) => Ok(Subscript::Slice([
                self.optional(slice.lower.as_deref())?,
                self.optional(slice.upper.as_deref())?,
                self.optional(slice.step.as_deref())?,
            ])),
            item => self.node(item).map(Subscript::Item),
        });
        Ok(Node::Index(target, subscripts.collect::<Result<_>>()?))
    }

    fn comprehension(
        &mut self,
        loops: &'a [ast::Comprehension],
        item: impl FnOnce(&mut Self) -> Result<Node>,
    ) -> Result<Box<Comprehension>> {
        let outer = self.locals.len();
        let mut clauses = Vec::new();
        for each in loops {
            if each.is_async {
                return self.refuse(each, "remove `async`");
            }
            self.descend()?;
            let items = self.node(&each.iter)?;
            clauses.push(Clause::For(self.target(&each.target, self.depth)?, items));
            for condition in &each.ifs {
                self.descend()?;
                clauses.push(Clause::If(self.node(condition)?));
            }
        }
        let item = item(self)?;
        self.locals.truncate(outer);
        Ok(Box::new(Comprehension { clauses, item }))
    }

    fn target(&mut self, expr: &'a Expr, depth: usize) -> Result<Target> {
        match expr {
            Expr::Name(name) => {
                self.locals.push(&name.id);
                Ok(Target::Name)
            }
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. })
                if depth < MAX_DEPTH =>
            {
                elts.iter()
                    .map(|part| self.target(part, depth + 1))
                    .collect::<Result<_>>()
                    .map(Target::Unpack)
            }
            _ => self.refuse(expr, "put a name, or a few names, after `for`"),
        }
    }

    fn call(&mut self, call: &'a ast::ExprCall) -> Result<Node> {
        let Expr::Name(name) = &*call.func else {
            return self.refuse(&*call.func, "call functions by their plain names, as in mean(x)");
        };
        let function = functions::find(&name.id)?;
        self.draws |= function.draws();
        let ast::Arguments { args, keywords, .. } = &call.arguments;
        if let ("any" | "all", [Expr::Generator(generator)], []) = (function.name, &args[..], &keywords[..]) {
            let among = self.comprehension(&generator.generators, |inner| inner.node(&generator.elt))?;
            return Ok(Node::Search { stop_at: function.name == "any", among });
        }
        let positional = self.nodes(args)?;
        let named = keywords.iter().map(|keyword| match &keyword.arg {
            Some(name) => Ok((name.as_str(), self.node(&keyword.value)?)),
            None => self.refuse(keyword, "write the arguments out"),
        });
        let arguments = function.bind(positional, named.collect::<Result<_>>()?)?;
        let filled = arguments.into_iter().map(|argument| argument.unwrap_or(Node::Constant(Value::None)));
        Ok(Node::Call(function, filled.collect()))
    }

    fn text(&mut self, text: &'a ast::ExprFString) -> Result<Node> {
        let literal = |text: &str| (Node::Constant(text.into()), Format::Plain);
        let mut pieces = Vec::new();
        for part in &text.value {
            match part {
                ast::FStringPart::Literal(plain) => pieces.push(literal(&plain.value)),
                ast::FStringPart::FString(mixed) => {
                    for element in &mixed.elements {
                        pieces.push(match element {
                            ast::InterpolatedStringElement::Literal(plain) => literal(&plain.value),
                            ast::InterpolatedStringElement::Interpolation(field) => {
                                (self.node(&field.expression)?, self.format(field)?)
                            }
                        });
                    }
                }
            }
        }
        Ok(Node::Text(pieces))
    }

    fn format(&self, field: &ast::InterpolatedElement) -> Result<Format> {
        let spec = field.format_spec.as_ref().map_or("", |spec| &self.source[spec.range()]);
        let places =
            |kind| spec.strip_prefix('.')?.strip_suffix(kind)?.parse().ok().filter(|n| *n <= MAX_PLACES);
        let format = match spec {
            "" => Some(Format::Plain),
            _ => places('f').map(Format::Fixed).or(places('%').map(Format::Percent)),
        };
        match format {
            Some(format) if field.debug_text.is_none() && field.conversion.is_none() => Ok(format),
            _ => self.refuse(field, "write {x}, {x:.3f} or {x:.1%}"),
        }
    }
}

/// Whether a number is written at one end of an operand. `^` binds loosely, so that in `x^2 / n` its
/// operand is all of `2 / n`.
fn is_number_at(operand: &Expr, end: fn(&ast::ExprBinOp) -> &Expr) -> bool {
    match operand {
        Expr::BinOp(binary) => is_number_at(end(binary), end),
        Expr::UnaryOp(unary) => is_number_at(&unary.operand, end),
        other => other.is_number_literal_expr(),
    }
}

fn operation(operator: Operator, operands: Box<[Node; 2]>) -> Node {
    let binary = match operator {
        Operator::MatMult => return Node::MatrixProduct(operands),
        Operator::Add => Binary::Add,
        Operator::Sub => Binary::Subtract,
        Operator::Mult => Binary::Multiply,
        Operator::Div => Binary::Divide,
        Operator::FloorDiv => Binary::FloorDivide,
        Operator::Mod => Binary::Remainder,
        Operator::Pow => Binary::Power,
        Operator::LShift => Binary::ShiftLeft,
        Operator::RShift => Binary::ShiftRight,
        Operator::BitAnd => Binary::And,
        Operator::BitOr => Binary::Or,
        Operator::BitXor => Binary::Xor,
    };
    Node::Binary(binary, operands)
}
