//! Walks a formula's tree.

use super::budget::{Budget, check_size};
use super::functions::Call;
use super::functions::Format;
use super::index::Subscript;
use super::scalar::{self, Binary};
use super::tree::{Clause, Comprehension, Node, Target, Test, Tree};
use super::{Result, array, constant, describe, fail, index, truth};
use crate::reference::random::Stream;
use crate::value::{Dict, Value};

/// Evaluating a node takes about as long as reading this many items.
const STEPS_PER_NODE: usize = 4;

pub fn run(tree: &Tree, scope: &dyn Fn(&str) -> Option<Value>, stream: Option<&mut Stream>) -> Result<Value> {
    let mut evaluator =
        Evaluator { names: &tree.names, scope, stream, locals: Vec::new(), budget: Budget::default() };
    let value = evaluator.value(&tree.root)?;
    evaluator.budget.weigh(&value)?;
    // Every operation checks its own result, but a given may pass through untouched.
    check_finite(&value)?;
    Ok(value)
}

fn check_finite(value: &Value) -> Result<()> {
    match value {
        Value::Float(number) => scalar::finite(*number).map(drop),
        Value::List(items) => items.iter().try_for_each(check_finite),
        Value::Dict(entries) => entries.values().try_for_each(check_finite),
        _ => Ok(()),
    }
}

struct Evaluator<'a> {
    names: &'a [String],
    scope: &'a dyn Fn(&str) -> Option<Value>,
    stream: Option<&'a mut Stream>,
    locals: Vec<Value>,
    budget: Budget,
}

/// Takes each item of a comprehension, and says whether to stop.
type Visit<'v> = dyn FnMut(Value, &mut Budget) -> Result<bool> + 'v;

impl Evaluator<'_> {
    fn value(&mut self, node: &Node) -> Result<Value> {
        self.budget.spend(STEPS_PER_NODE)?;
        match node {
            Node::Constant(value) => Ok(value.clone()),
            Node::Local(slot) => Ok(self.locals[*slot].clone()),
            Node::Free(slot) => match (self.scope)(&self.names[*slot])
                .or_else(|| constant(&self.names[*slot]))
            {
                Some(value) => Ok(value),
                None => fail!("unknown name `{}`; check its spelling, or give it a value", self.names[*slot]),
            },
            Node::List(items) => self.values(items).map(Value::from),
            Node::Dict(pairs) => dict(&self.value(pairs)?),
            Node::Text(pieces) => self.text(pieces),
            Node::Not(operand) => Ok((!truth(&self.value(operand)?)?).into()),
            Node::Unary(operator, operand) => match self.value(operand)? {
                list @ Value::List(_) => {
                    self.budget.weigh(&list)?;
                    array::map(&list, &mut |item| operator.apply_in_list(item))
                }
                single => operator.apply(&single),
            },
            Node::Binary(operator, operands) => self.binary(*operator, operands),
            Node::MatrixProduct(operands) => array::matrix_product(
                &self.value(&operands[0])?,
                &self.value(&operands[1])?,
                &mut self.budget,
            ),
            Node::ShortCircuit { stop_at, operands } => self.short_circuit(*stop_at, operands),
            Node::Compare(first, links) => self.compare(first, links),
            Node::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                let holds = truth(&self.value(condition)?)?;
                self.value(if holds { then } else { otherwise })
            }
            Node::Index(target, subscripts) => self.index(target, subscripts),
            Node::Comprehension(comprehension) => self.collect(comprehension),
            Node::Search { stop_at, among } => {
                let stopped = self.visit(&among.clauses, &among.item, &mut |item, budget| {
                    budget.weigh(&item)?;
                    super::functions::finds(&item, *stop_at)
                })?;
                Ok((stopped == *stop_at).into())
            }
            Node::Call(function, arguments) => {
                let arguments = arguments.iter().map(|node| self.value(node)).collect::<Result<Vec<_>>>()?;
                function.call(Call {
                    arguments: &arguments,
                    budget: &mut self.budget,
                    stream: self.stream.as_deref_mut(),
                })
            }
        }
    }

    fn values(&mut self, nodes: &[Node]) -> Result<Vec<Value>> {
        let mut size = 0;
        let weighed = nodes.iter().map(|node| {
            let value = self.value(node)?;
            size += self.budget.weigh(&value)?;
            check_size(size).map(|()| value)
        });
        weighed.collect()
    }

    fn binary(&mut self, operator: Binary, [left, right]: &[Node; 2]) -> Result<Value> {
        let (a, b) = (self.value(left)?, self.value(right)?);
        if a.as_list().is_none() && b.as_list().is_none() {
            return operator.apply(&a, &b, &mut self.budget);
        }
        array::broadcast([&a, &b], &mut self.budget, |[a, b], budget| operator.apply_in_list(a, b, budget))
    }

    fn short_circuit(&mut self, stop_at: bool, operands: &[Node]) -> Result<Value> {
        let mut last = self.value(&operands[0])?;
        for operand in &operands[1..] {
            if truth(&last)? == stop_at {
                break;
            }
            last = self.value(operand)?;
        }
        Ok(last)
    }

    fn compare(&mut self, first: &Node, links: &[(Test, Node)]) -> Result<Value> {
        let (mut left, mut outcome) = (self.value(first)?, Value::Bool(true));
        for (test, right) in links {
            if !truth(&outcome)? {
                break;
            }
            let right = self.value(right)?;
            outcome = match *test {
                Test::Elementwise(comparison) => {
                    array::broadcast([&left, &right], &mut self.budget, |[a, b], _| {
                        comparison.holds(a, b).map(Value::from)
                    })?
                }
                Test::In { negated } => (self.contains(&right, &left)? != negated).into(),
                Test::IsNone { negated } => ((left == Value::None) != negated).into(),
            };
            left = right;
        }
        Ok(outcome)
    }

    fn contains(&mut self, whole: &Value, part: &Value) -> Result<bool> {
        self.budget.weigh(whole)?;
        self.budget.weigh(part)?;
        match (whole, part) {
            (Value::Str(text), Value::Str(piece)) => Ok(text.contains(&**piece)),
            (Value::Str(_), _) => fail!("only text can be in text, not {}; use str(…)", describe(part)),
            _ => Ok(array::iterate(whole)?.iter().any(|item| scalar::equal(item, part))),
        }
    }

    fn index(&mut self, target: &Node, subscripts: &[Subscript<Node>]) -> Result<Value> {
        let target = self.value(target)?;
        let subscripts = subscripts.iter().map(|subscript| match subscript {
            Subscript::Item(key) => {
                let key = self.value(key)?;
                self.budget.weigh(&key).map(|_| Subscript::Item(key))
            }
            Subscript::Slice([start, stop, step]) => {
                Ok(Subscript::Slice([self.value(start)?, self.value(stop)?, self.value(step)?]))
            }
        });
        index::index(&target, &subscripts.collect::<Result<Vec<_>>>()?, &mut self.budget)
    }

    fn collect(&mut self, comprehension: &Comprehension) -> Result<Value> {
        let (mut items, mut size) = (Vec::new(), 0);
        self.visit(&comprehension.clauses, &comprehension.item, &mut |item, budget| {
            size += budget.weigh(&item)?;
            items.push(item);
            check_size(size).map(|()| false)
        })?;
        Ok(items.into())
    }

    /// Runs a comprehension's loops, and says whether the visitor stopped them.
    fn visit(&mut self, clauses: &[Clause], item: &Node, visitor: &mut Visit) -> Result<bool> {
        match clauses.split_first() {
            None => visitor(self.value(item)?, &mut self.budget),
            Some((Clause::If(condition), inner)) => {
                Ok(truth(&self.value(condition)?)? && self.visit(inner, item, visitor)?)
            }
            Some((Clause::For(target, items), inner)) => {
                let (items, outer) = (self.value(items)?, self.locals.len());
                for each in self.items(&items)?.iter() {
                    self.assign(target, each)?;
                    let stopped = self.visit(inner, item, visitor)?;
                    self.locals.truncate(outer);
                    if stopped {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    fn items(&mut self, value: &Value) -> Result<std::sync::Arc<[Value]>> {
        if value.as_list().is_none() {
            self.budget.weigh(value)?;
        }
        array::iterate(value)
    }

    fn assign(&mut self, target: &Target, value: &Value) -> Result<()> {
        self.budget.spend(1)?;
        let Target::Unpack(targets) = target else {
            self.locals.push(value.clone());
            return Ok(());
        };
        let items = self.items(value)?;
        if items.len() != targets.len() {
            fail!("{} names after `for` cannot take {}; use a name per item", targets.len(), describe(value));
        }
        targets.iter().zip(items.iter()).try_for_each(|(target, item)| self.assign(target, item))
    }

    fn text(&mut self, pieces: &[(Node, Format)]) -> Result<Value> {
        let mut text = String::new();
        for (node, format) in pieces {
            let value = self.value(node)?;
            text += &super::functions::spell(&value, *format, &mut self.budget)?;
            check_size(text.len())?;
        }
        Ok(text.into())
    }
}

fn dict(pairs: &Value) -> Result<Value> {
    let entries =
        pairs.as_list().into_iter().flatten().filter_map(Value::as_list).map(|pair| match &pair[0] {
            Value::Str(key) => Ok((key.to_string(), pair[1].clone())),
            other => fail!("a dict's keys must be text, not {}; use str(…)", describe(other)),
        });
    entries.collect::<Result<Dict>>().map(Value::from)
}
