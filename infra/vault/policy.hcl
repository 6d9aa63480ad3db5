# All that the credentials service needs of a transit engine at transit/ with the key writ. See docs/how-to/vault.md.
path "transit/datakey/plaintext/writ" {
  capabilities = ["update"]
}

path "transit/decrypt/writ" {
  capabilities = ["update"]
}
