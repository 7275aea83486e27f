//! Made-up data. Mail and web addresses are under `example.com`, so a test cannot write to a real person.

use chrono::{Days, NaiveDate};
use fake::Fake as _;
use fake::faker::{address, company, creditcard, currency, filesystem, internet, job, lorem, name};
use rand::RngExt;
use rand::distr::{Alphanumeric, SampleString};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

use crate::ExprError;
use crate::datum::Datum;
use crate::spelling::words;

const COLOURS: [&str; 10] = ["red", "orange", "yellow", "green", "teal", "blue", "purple", "brown", "black", "white"];

words! {
    pub(crate) enum Fake as "kind of fake data" {
        Name = "name" | "fullName",
        FirstName = "firstName",
        LastName = "lastName" | "surname",
        Username = "username" | "user",
        Email = "email" | "emailAddress",
        Password = "password",
        Phone = "phone" | "phoneNumber",
        Address = "address" | "streetAddress",
        Street = "street" | "streetName",
        City = "city",
        State = "state",
        Zip = "zip" | "zipCode" | "postCode" | "postalCode",
        Country = "country",
        CountryCode = "countryCode",
        Latitude = "latitude",
        Longitude = "longitude",
        Company = "company" | "companyName",
        JobTitle = "jobTitle" | "job",
        Word = "word",
        Sentence = "sentence" | "text",
        Paragraph = "paragraph",
        Uuid = "uuid",
        Boolean = "bool" | "boolean",
        Price = "price" | "amount",
        Currency = "currency" | "currencyCode",
        CreditCard = "creditCard" | "creditCardNumber",
        Date = "date",
        BirthDate = "birthDate" | "birthday",
        Colour = "color" | "colour",
        Url = "url",
        Domain = "domain" | "domainName",
        Ipv4 = "ipv4" | "ip",
        Ipv6 = "ipv6",
        UserAgent = "userAgent",
        FileName = "fileName",
    }
}

impl Fake {
    /// Other libraries put a group first, as in `internet.email`.
    pub fn named(kind: &str) -> Result<Self, ExprError> {
        kind.rsplit('.').next().unwrap_or(kind).parse()
    }

    pub fn value(self, rng: &mut Xoshiro256PlusPlus) -> Datum<'static> {
        let text: String = match self {
            Self::Name => format!("{} {}", Self::FirstName.value(rng).as_str(), Self::LastName.value(rng).as_str()),
            Self::FirstName => name::en::FirstName().fake_with_rng(rng),
            Self::LastName => name::en::LastName().fake_with_rng(rng),
            Self::Username => username(rng),
            Self::Email => format!("{}@example.com", username(rng)),
            Self::Password => format!("Aa1!{}", Alphanumeric.sample_string(rng, 12)),
            // 555-0100 to 555-0199 belong to nobody.
            Self::Phone => format!("+1{}55501{:02}", rng.random_range(201..990), rng.random_range(0..100)),
            Self::Address => format!("{} {}", rng.random_range(1..2000), Self::Street.value(rng).as_str()),
            Self::Street => address::en::StreetName().fake_with_rng(rng),
            Self::City => address::en::CityName().fake_with_rng(rng),
            Self::State => address::en::StateName().fake_with_rng(rng),
            Self::Zip => format!("{:05}", rng.random_range(501..100_000)),
            Self::Country => address::en::CountryName().fake_with_rng(rng),
            Self::CountryCode => address::en::CountryCode().fake_with_rng(rng),
            Self::Latitude => return Datum::json(format!("{:.5}", rng.random_range(-90.0..90.0))),
            Self::Longitude => return Datum::json(format!("{:.5}", rng.random_range(-180.0..180.0))),
            Self::Company => company::en::CompanyName().fake_with_rng(rng),
            Self::JobTitle => job::en::Title().fake_with_rng(rng),
            Self::Word => lorem::en::Word().fake_with_rng(rng),
            Self::Sentence => lorem::en::Sentence(4..12).fake_with_rng(rng),
            Self::Paragraph => lorem::en::Sentences(3..7).fake_with_rng::<Vec<String>, _>(rng).join(" "),
            Self::Uuid => uuid(rng).to_string(),
            Self::Boolean => return Datum::boolean(rng.random()),
            Self::Price => return Datum::json(format!("{:.2}", rng.random_range(1.0..1000.0))),
            Self::Currency => currency::en::CurrencyCode().fake_with_rng(rng),
            Self::CreditCard => creditcard::en::CreditCardNumber().fake_with_rng(rng),
            Self::Date => date(2000, 30, rng),
            Self::BirthDate => date(1945, 60, rng),
            Self::Colour => COLOURS.choose(rng).copied().unwrap_or_default().to_owned(),
            Self::Url => format!("https://{}/{}", Self::Domain.value(rng).as_str(), Self::Word.value(rng).as_str()),
            Self::Domain => format!("{}.example.com", Self::Word.value(rng).as_str()),
            Self::Ipv4 => internet::en::IPv4().fake_with_rng(rng),
            Self::Ipv6 => internet::en::IPv6().fake_with_rng(rng),
            Self::UserAgent => internet::en::UserAgent().fake_with_rng(rng),
            Self::FileName => filesystem::en::FileName().fake_with_rng(rng),
        };
        Datum::text(text)
    }
}

pub(super) fn uuid(rng: &mut Xoshiro256PlusPlus) -> uuid::Uuid {
    uuid::Builder::from_random_bytes(rng.random()).into_uuid()
}

/// The digits keep a million sign-ups from running into each other.
fn username(rng: &mut Xoshiro256PlusPlus) -> String {
    let mut name = Fake::Name.value(rng).as_str().to_ascii_lowercase().replace(' ', ".");
    name.retain(|letter| letter.is_ascii_lowercase() || letter == '.');
    format!("{name}{}", rng.random_range(0..100_000_000))
}

fn date(first_year: i32, years: u64, rng: &mut Xoshiro256PlusPlus) -> String {
    let first = NaiveDate::from_yo_opt(first_year, 1).expect("every year has a first day");
    (first + Days::new(rng.random_range(0..years * 365))).to_string()
}
