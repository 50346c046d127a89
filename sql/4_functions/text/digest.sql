-- 128 bits as hex. The array's own quoting keeps its parts apart.
create or replace function ledger_data.digest(variadic p_parts text[]) returns text
language sql stable as $$
    select encode(substr(sha256(convert_to(p_parts::text, 'UTF8')), 1, 16), 'hex')
$$;
