//! The shop's database, and the changes that one case makes to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub(super) struct Database {
    pub products: IndexMap<String, Product>,
    pub users: IndexMap<String, User>,
    pub orders: IndexMap<String, Order>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Product {
    pub name: String,
    pub product_id: String,
    pub variants: IndexMap<String, Variant>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Variant {
    pub item_id: String,
    pub options: IndexMap<String, String>,
    pub available: bool,
    pub price: f64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct User {
    pub user_id: String,
    pub name: Name,
    pub address: Address,
    pub email: String,
    pub payment_methods: IndexMap<String, Method>,
    pub orders: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Name {
    pub first_name: String,
    pub last_name: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Address {
    address1: String,
    address2: String,
    city: String,
    country: String,
    state: String,
    pub zip: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "snake_case")]
pub(super) enum Method {
    CreditCard { id: String, brand: String, last_four: String },
    GiftCard { id: String, balance: f64 },
    Paypal { id: String },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Order {
    pub order_id: String,
    pub user_id: String,
    pub address: Address,
    pub items: Vec<Line>,
    pub status: Status,
    pub fulfillments: Vec<Fulfillment>,
    pub payment_history: Vec<Entry>,
    pub cancel_reason: Option<String>,
    pub exchange_items: Option<Vec<String>>,
    pub exchange_new_items: Option<Vec<String>>,
    pub exchange_payment_method_id: Option<String>,
    pub exchange_price_difference: Option<f64>,
    pub return_items: Option<Vec<String>>,
    pub return_payment_method_id: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Pending,
    #[serde(rename = "pending (item modified)")]
    ItemModified,
    Processed,
    Delivered,
    Cancelled,
    #[serde(rename = "exchange requested")]
    ExchangeRequested,
    #[serde(rename = "return requested")]
    ReturnRequested,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Line {
    name: String,
    pub product_id: String,
    pub item_id: String,
    pub price: f64,
    pub options: IndexMap<String, String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Fulfillment {
    tracking_id: Vec<String>,
    item_ids: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub transaction_type: Transaction,
    pub amount: f64,
    pub payment_method_id: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Transaction {
    Payment,
    Refund,
}

/// A shared database, and the records that now differ from it. Only those are serialised.
#[derive(Serialize)]
pub(super) struct Records {
    #[serde(skip)]
    pub original: Arc<Database>,
    users: BTreeMap<String, User>,
    orders: BTreeMap<String, Order>,
}

impl Records {
    pub fn new(original: Arc<Database>) -> Records {
        Records { original, users: BTreeMap::new(), orders: BTreeMap::new() }
    }

    pub fn users(&self) -> impl Iterator<Item = &User> {
        self.original.users.iter().map(|(id, user)| self.users.get(id).unwrap_or(user))
    }

    pub fn user(&self, id: &str) -> Result<User, String> {
        self.users.get(id).or(self.original.users.get(id)).cloned().ok_or_else(|| format!("there is no user {id}"))
    }

    pub fn order(&self, id: &str) -> Result<Order, String> {
        self.orders.get(id).or(self.original.orders.get(id)).cloned().ok_or_else(|| format!("there is no order {id}"))
    }

    pub fn put_user(&mut self, user: User) {
        put(&mut self.users, &self.original.users, user.user_id.clone(), user);
    }

    pub fn put_order(&mut self, order: Order) {
        put(&mut self.orders, &self.original.orders, order.order_id.clone(), order);
    }
}

/// A record that is as it began is no change, so equal databases have equal changes.
fn put<T: PartialEq>(changes: &mut BTreeMap<String, T>, original: &IndexMap<String, T>, id: String, record: T) {
    if original.get(&id) == Some(&record) {
        changes.remove(&id);
    } else {
        changes.insert(id, record);
    }
}

/// To two decimals, from the float's exact value, with a tie going to even.
pub(super) fn rounded(amount: f64) -> f64 {
    format!("{amount:.2}").parse().unwrap_or(amount)
}
