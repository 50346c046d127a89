-- For each of these claims on one document, the place of the first that stands in the same sentences. Any publication
-- makes both or neither. A table's row goes by its list, and so is its own twin.
create or replace function ledger_data.worded_alike(p_claims ledger_data.claims[], p_listed jsonb) returns integer[]
language plpgsql stable as $$
declare
    v_keys text[];
    v_key text;
    c ledger_data.claims;
begin
    foreach c in array p_claims loop
        v_key := c.claim_id;
        if not (p_listed ? c.claim_id or ledger_data.is_table_row(c.claim_id, c.extractor_version)) then
            select 'sentences ' || md5(array_agg(distinct (by_line, sentence))::text) into v_key from ledger_data.wordings(c);
        end if;
        v_keys := v_keys || v_key;
    end loop;
    return array(select min(place) over (partition by key) from unnest(v_keys) with ordinality k (key, place) order by place);
end
$$;
