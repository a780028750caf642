//! JSON as Python writes it, `NaN` and `Infinity` included, read straight into a [`Value`].

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, NumberAny, NumberInt, Peek};

use crate::value::{Dict, Value};

const MAX_DEPTH: usize = 200;

pub fn read(json: &[u8]) -> Result<Value, JiterError> {
    let mut reader = Jiter::new(json).with_allow_inf_nan();
    let first = reader.peek()?;
    let value = value(&mut reader, first, 0)?;
    reader.finish().map(|()| value)
}

fn value(reader: &mut Jiter<'_>, start: Peek, depth: usize) -> Result<Value, JiterError> {
    if depth > MAX_DEPTH {
        let error_type = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);
        return Err(JiterError { error_type, index: reader.current_index() });
    }
    Ok(match start {
        Peek::Null => reader.known_null().map(|()| Value::None)?,
        Peek::True | Peek::False => reader.known_bool(start)?.into(),
        Peek::String => reader.known_str()?.into(),
        Peek::Array => {
            let (mut items, mut next) = (Vec::new(), reader.known_array()?);
            while let Some(start) = next {
                items.push(value(reader, start, depth + 1)?);
                next = reader.array_step()?;
            }
            Value::List(items.into())
        }
        Peek::Object => {
            let (mut entries, mut next) = (Dict::new(), reader.known_object()?.map(str::to_owned));
            while let Some(key) = next {
                let start = reader.peek()?;
                entries.insert(key, value(reader, start, depth + 1)?);
                next = reader.next_key()?.map(str::to_owned);
            }
            entries.into()
        }
        _ => match reader.known_number(start)? {
            NumberAny::Int(NumberInt::Int(whole)) => whole.into(),
            NumberAny::Float(number) => number.into(),
        },
    })
}
