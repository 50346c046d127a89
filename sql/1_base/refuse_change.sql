create or replace function ledger_data.refuse_change() returns trigger
language plpgsql as $$
begin
    raise insufficient_privilege using
        message = format('The ledger is append-only: %s on %s is refused.', tg_op, tg_table_name),
        hint = 'Retract a record to withdraw it, or erase a document to destroy it.';
end
$$;
