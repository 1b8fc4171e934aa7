//! The shop's 16 tools. Each write works on copies and keeps them last, so a call that fails changes nothing.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use intentc_ir::Arguments;
use intentc_run::{Backend, Call, Failure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::calculator::calculate;
use super::records::{Address, Database, Entry, Method, Order, Records, Status, Transaction, User, Variant, rounded};
use crate::{Instance, World};

type Answer<T> = Result<T, String>;

pub(super) struct Retail(pub Arc<Database>);

impl World for Retail {
    fn fresh(&self) -> intentc_engine::Result<Arc<dyn Instance>> {
        Ok(Arc::new(Shop(Mutex::new(Records::new(self.0.clone())))))
    }
}

struct Shop(Mutex<Records>);

impl Shop {
    fn records(&self) -> MutexGuard<'_, Records> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Instance for Shop {
    fn state(&self) -> intentc_engine::Result<Value> {
        Ok(json!(*self.records()))
    }
}

impl Backend for Shop {
    fn call(&self, call: &Call) -> Result<Value, Failure> {
        let tool = read(json!({call.op: call.args}));
        tool.and_then(|tool| self.records().serve(tool)).map_err(Failure::refused)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Tool {
    FindUserIdByEmail { email: String },
    FindUserIdByNameZip { first_name: String, last_name: String, zip: String },
    GetUserDetails { user_id: String },
    GetOrderDetails { order_id: String },
    GetProductDetails { product_id: String },
    GetItemDetails { item_id: String },
    ListAllProductTypes {},
    Calculate { expression: String },
    TransferToHumanAgents(Transfer),
    ModifyUserAddress(Arguments),
    ModifyPendingOrderAddress(Arguments),
    ModifyPendingOrderPayment { order_id: String, payment_method_id: String },
    ModifyPendingOrderItems(Swap),
    CancelPendingOrder { order_id: String, reason: String },
    ReturnDeliveredOrderItems { order_id: String, item_ids: Vec<String>, payment_method_id: String },
    ExchangeDeliveredOrderItems(Swap),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Swap {
    order_id: String,
    item_ids: Vec<String>,
    new_item_ids: Vec<String>,
    payment_method_id: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Transfer {
    #[serde(rename = "summary")]
    _summary: String,
}

fn read<T: DeserializeOwned>(value: Value) -> Answer<T> {
    serde_json::from_value(value).map_err(|fault| fault.to_string())
}

/// The id that goes by `key`, and the address that the other arguments make.
fn addressed(mut arguments: Arguments, key: &str) -> Answer<(String, Address)> {
    let id = arguments.remove(key).ok_or_else(|| format!("missing field `{key}`"))?;
    Ok((read(id)?, read(arguments.into())?))
}

fn need(holds: bool, otherwise: &str) -> Answer<()> {
    holds.then_some(()).ok_or_else(|| otherwise.to_owned())
}

impl Records {
    fn serve(&mut self, tool: Tool) -> Answer<Value> {
        let alike = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
        let products = &self.original.products;
        let (order, owner) = match tool {
            Tool::FindUserIdByEmail { email } => return self.find_user(|user| alike(&user.email, &email)),
            Tool::FindUserIdByNameZip { first_name, last_name, zip } => {
                return self.find_user(|User { name, address, .. }| {
                    address.zip == zip && alike(&name.first_name, &first_name) && alike(&name.last_name, &last_name)
                });
            }
            Tool::GetUserDetails { user_id } => return Ok(json!(self.user(&user_id)?)),
            Tool::GetOrderDetails { order_id } => return Ok(json!(self.order(&order_id)?)),
            Tool::GetProductDetails { product_id } => {
                return Ok(json!(
                    products.get(&product_id).ok_or_else(|| format!("there is no product {product_id}"))?
                ));
            }
            Tool::GetItemDetails { item_id } => {
                let variant = products.values().find_map(|product| product.variants.get(&item_id));
                return Ok(json!(variant.ok_or_else(|| format!("there is no item {item_id}"))?));
            }
            Tool::ListAllProductTypes {} => {
                let ids: BTreeMap<_, _> =
                    products.values().map(|product| (&product.name, &product.product_id)).collect();
                return Ok(json!(ids).to_string().into());
            }
            Tool::Calculate { expression } => return calculate(&expression).map(Value::from),
            Tool::TransferToHumanAgents(Transfer { _summary }) => return Ok("The transfer succeeded.".into()),
            Tool::ModifyUserAddress(arguments) => {
                let (user_id, address) = addressed(arguments, "user_id")?;
                self.put_user(User { address, ..self.user(&user_id)? });
                return Ok(json!(self.user(&user_id)?));
            }
            Tool::ModifyPendingOrderAddress(arguments) => {
                let (order_id, address) = addressed(arguments, "order_id")?;
                let (order, owner) = self.open(&order_id, &[Status::Pending, Status::ItemModified])?;
                (Order { address, ..order }, owner)
            }
            Tool::ModifyPendingOrderPayment { order_id, payment_method_id } => {
                self.change_payment(&order_id, &payment_method_id)?
            }
            Tool::ModifyPendingOrderItems(swap) => self.change_items(&swap)?,
            Tool::CancelPendingOrder { order_id, reason } => self.cancel(&order_id, reason)?,
            Tool::ReturnDeliveredOrderItems { order_id, item_ids, payment_method_id } => {
                self.take_back(&order_id, item_ids, payment_method_id)?
            }
            Tool::ExchangeDeliveredOrderItems(swap) => self.exchange(swap)?,
        };
        let result = json!(order);
        self.put_order(order);
        self.put_user(owner);
        Ok(result)
    }

    fn find_user(&self, is_wanted: impl Fn(&User) -> bool) -> Answer<Value> {
        Ok(json!(self.users().find(|user| is_wanted(user)).ok_or("there is no such user")?.user_id))
    }

    /// Copies of an order that has one of these statuses, and of its owner.
    fn open(&self, order_id: &str, statuses: &[Status]) -> Answer<(Order, User)> {
        let order = self.order(order_id)?;
        need(statuses.contains(&order.status), &format!("the order's status is {}", json!(order.status)))?;
        let owner = self.user(&order.user_id)?;
        Ok((order, owner))
    }

    fn change_payment(&self, order_id: &str, method: &str) -> Answer<(Order, User)> {
        let (mut order, mut owner) = self.open(order_id, &[Status::Pending, Status::ItemModified])?;
        balance(&owner, method)?;
        let [Entry { transaction_type: Transaction::Payment, amount, payment_method_id: old }] =
            &order.payment_history.clone()[..]
        else {
            return Err("the order has not been paid in exactly one payment".to_owned());
        };
        need(old != method, "the order is already paid with that method")?;
        need_cover(&owner, method, *amount)?;
        book(&mut order, &mut owner, Transaction::Payment, *amount, method);
        book(&mut order, &mut owner, Transaction::Refund, *amount, old);
        Ok((order, owner))
    }

    fn change_items(&self, swap: &Swap) -> Answer<(Order, User)> {
        let (mut order, mut owner) = self.open(&swap.order_id, &[Status::Pending])?;
        let (variants, difference) = self.priced(&order, swap)?;
        let pairs = || swap.item_ids.iter().zip(&swap.new_item_ids);
        need(pairs().all(|(old, new)| old != new), "a new item is the same as the old one")?;
        need_cover(&owner, &swap.payment_method_id, difference)?;
        let kind = if difference > 0.0 { Transaction::Payment } else { Transaction::Refund };
        book(&mut order, &mut owner, kind, difference.abs(), &swap.payment_method_id);
        for (old, new) in pairs() {
            // The published shop gives every changed line the last variant's price and options.
            if let (Some(line), Some(last)) =
                (order.items.iter_mut().find(|line| line.item_id == *old), variants.last())
            {
                (line.item_id, line.price, line.options) = (new.clone(), last.price, last.options.clone());
            }
        }
        order.status = Status::ItemModified;
        Ok((order, owner))
    }

    fn cancel(&self, order_id: &str, reason: String) -> Answer<(Order, User)> {
        let (mut order, mut owner) = self.open(order_id, &[Status::Pending])?;
        let is_known = matches!(&*reason, "no longer needed" | "ordered by mistake");
        need(is_known, "the reason must be \"no longer needed\" or \"ordered by mistake\"")?;
        // The published shop refunds earlier refunds too.
        for entry in order.payment_history.clone() {
            book(&mut order, &mut owner, Transaction::Refund, entry.amount, &entry.payment_method_id);
        }
        (order.status, order.cancel_reason) = (Status::Cancelled, Some(reason));
        Ok((order, owner))
    }

    fn take_back(&self, order_id: &str, mut item_ids: Vec<String>, method: String) -> Answer<(Order, User)> {
        let (mut order, owner) = self.open(order_id, &[Status::Delivered])?;
        let is_original = order.payment_history.first().is_some_and(|entry| entry.payment_method_id == method);
        need(
            balance(&owner, &method)?.is_some() || is_original,
            "a refund goes to the original method or a gift card",
        )?;
        need_lines(&order, &item_ids)?;
        item_ids.sort();
        order.status = Status::ReturnRequested;
        (order.return_items, order.return_payment_method_id) = (Some(item_ids), Some(method));
        Ok((order, owner))
    }

    fn exchange(&self, mut swap: Swap) -> Answer<(Order, User)> {
        let (mut order, owner) = self.open(&swap.order_id, &[Status::Delivered])?;
        let difference = rounded(self.priced(&order, &swap)?.1);
        need_cover(&owner, &swap.payment_method_id, difference)?;
        swap.item_ids.sort();
        swap.new_item_ids.sort();
        order.status = Status::ExchangeRequested;
        (order.exchange_items, order.exchange_new_items) = (Some(swap.item_ids), Some(swap.new_item_ids));
        order.exchange_payment_method_id = Some(swap.payment_method_id);
        order.exchange_price_difference = Some(difference);
        Ok((order, owner))
    }

    /// The new variants, and how much more they cost than the old lines.
    fn priced(&self, order: &Order, swap: &Swap) -> Answer<(Vec<&Variant>, f64)> {
        need_lines(order, &swap.item_ids)?;
        need(swap.item_ids.len() == swap.new_item_ids.len(), "the two lists of items differ in length")?;
        let (mut variants, mut difference) = (Vec::new(), 0.0);
        let lines = swap.item_ids.iter().filter_map(|id| order.items.iter().find(|line| line.item_id == *id));
        for (line, new) in lines.zip(&swap.new_item_ids) {
            let variant = self.original.products.get(&line.product_id).and_then(|product| product.variants.get(new));
            let variant = variant.filter(|variant| variant.available);
            let variant =
                variant.ok_or_else(|| format!("{new} is no available item of product {}", line.product_id))?;
            difference += variant.price - line.price;
            variants.push(variant);
        }
        Ok((variants, difference))
    }
}

fn need_lines(order: &Order, item_ids: &[String]) -> Answer<()> {
    item_ids.iter().try_for_each(|id| {
        let held = order.items.iter().filter(|line| line.item_id == *id).count();
        need(
            item_ids.iter().filter(|other| *other == id).count() <= held,
            &format!("the order has {held} of item {id}"),
        )
    })
}

/// None for a method that is no gift card.
fn balance(owner: &User, method: &str) -> Answer<Option<f64>> {
    match owner.payment_methods.get(method) {
        None => Err(format!("the user has no payment method {method}")),
        Some(Method::GiftCard { balance, .. }) => Ok(Some(*balance)),
        Some(_) => Ok(None),
    }
}

fn need_cover(owner: &User, method: &str, amount: f64) -> Answer<()> {
    need(balance(owner, method)?.is_none_or(|balance| balance >= amount), "the gift card's balance is too low")
}

fn book(order: &mut Order, owner: &mut User, transaction_type: Transaction, amount: f64, method: &str) {
    order.payment_history.push(Entry { transaction_type, amount, payment_method_id: method.to_owned() });
    if let Some(Method::GiftCard { balance, .. }) = owner.payment_methods.get_mut(method) {
        *balance = rounded(if transaction_type == Transaction::Refund { *balance + amount } else { *balance - amount });
    }
}
