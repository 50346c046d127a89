-- The sentence that holds a claim's quote in its document's latest publication, or in this revision. It is
-- the one that `wordings` takes as approved, on one line. Null if the quote is not there.
create or replace function ledger_data.shown_sentence(p_tenant text, p_claim_no bigint, p_revision_no bigint default null)
returns text
language plpgsql stable as $$
declare
    c_reach constant integer := 400;
    c_space constant text := '[\s\u00a0\u0001]';
    c ledger_data.claims := (
        select row(t.*)::ledger_data.claims from ledger_data.claims t where tenant_id = p_tenant and record_no = p_claim_no
    );
    v_quote text := ledger_data.quote(c.tenant_id, c.revision_no, c.span_start, c.span_end);
    v_revision_no bigint := coalesce(p_revision_no, (
        select revision_no from ledger_data.publications
        where tenant_id = c.tenant_id and document_id = c.document_id
        order by published_at desc, record_no desc
        limit 1
    ));
    v_start integer := ledger_data.find_quote(v_revision_no, c);
    v_length integer := (select length from ledger_data.revisions where tenant_id = c.tenant_id and record_no = v_revision_no);
    v_text text;
    v_bare text;
    v_first integer;
begin
    if v_start is null then
        return null;
    end if;
    v_text := ledger_data.quote(
        c.tenant_id, v_revision_no, greatest(v_start - c_reach, 0), least(v_start + length(v_quote) + c_reach, v_length)
    );
    -- `sentence_around` drops the white space, so its sentence is looked up among the words.
    v_bare := replace(
        ledger_data.sentence_around(c.tenant_id, v_revision_no, v_start, v_start + length(v_quote), c_reach, true), chr(1), ''
    );
    v_first := strpos(regexp_replace(v_text, c_space, '', 'g'), v_bare);
    return (
        select string_agg(
            substring(word from greatest(v_first - before, 1) for v_first + length(v_bare) - greatest(v_first, before + 1)),
            ' ' order by n
        )
        from (
            select word, n, (sum(length(word)) over (order by n))::integer - length(word) as before
            from regexp_split_to_table(v_text, c_space || '+') with ordinality w (word, n)
            where word <> ''
        ) placed
        where before + length(word) >= v_first and before + 1 < v_first + length(v_bare)
    );
end
$$;
